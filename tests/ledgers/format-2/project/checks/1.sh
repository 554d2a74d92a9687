grep -qx ok out/1.txt

grep -qx ok out/2.txt

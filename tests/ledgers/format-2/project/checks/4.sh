grep -qx ok out/4.txt

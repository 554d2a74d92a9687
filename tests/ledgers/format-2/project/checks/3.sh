grep -qx ok out/3.txt

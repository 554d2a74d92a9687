grep -qx ok out/5.txt

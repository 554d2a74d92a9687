"""The rules of onplan, free of I/O."""

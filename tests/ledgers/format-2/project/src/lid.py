def lid():
    raise NotImplementedError

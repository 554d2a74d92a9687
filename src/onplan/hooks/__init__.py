"""What onplan does at each moment of a host's session, in terms that no host owns."""

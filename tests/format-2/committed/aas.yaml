seal: all

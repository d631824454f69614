properties:
  frontmatter:
    properties:
      # A review is current until it is replaced, so it has no status of its own.
      status: false

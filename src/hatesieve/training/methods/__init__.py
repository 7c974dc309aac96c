"""A file for each method: its network and its settings. `options.METHODS` lists them."""

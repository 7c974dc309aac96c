"""The model folder, and the code that runs one without PyTorch."""

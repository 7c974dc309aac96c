"""The recipe for the model that ships in the package."""

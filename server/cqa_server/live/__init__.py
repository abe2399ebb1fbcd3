"""The live path from a browser tab to its badges."""

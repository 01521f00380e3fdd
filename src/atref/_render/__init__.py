"""What the model and the person are shown: the context, provider messages and the receipt."""

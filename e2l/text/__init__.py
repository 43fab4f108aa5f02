"""From texts to tokens and terms, and the pretrained models that read text."""

"""Pretrained BERT-family encoders, from the Hugging Face hub or from a folder."""

"""Word vectors from encoders: encoding, fine-tuning and fusion."""

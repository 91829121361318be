"""The envs as other libraries want them."""

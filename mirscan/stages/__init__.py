"""The pipeline's steps: files in, files out."""

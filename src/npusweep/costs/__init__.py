"""What one operator or conversion costs on a device or its host."""

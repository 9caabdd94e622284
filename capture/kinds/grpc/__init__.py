"""gRPC calls. grpcio keeps all its Python code, and we take the place of the native call beneath it."""

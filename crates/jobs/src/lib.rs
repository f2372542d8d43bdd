//! Job types, the queue (Redis and embedded) and the blob store of bem-mcp.

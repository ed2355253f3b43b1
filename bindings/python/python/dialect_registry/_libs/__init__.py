"""The site initializers of `dialect_registry.ir.Context`. A distribution may remove or add some."""

"""Keep a program from reaching a taped command past PATH: by its path, or with a PATH of its own."""

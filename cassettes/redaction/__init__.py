"""Replace secrets, machine paths and people's details before anything is stored or shown."""

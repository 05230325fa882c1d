"""Small-RNA libraries, from the user's files to reads placed on the genome."""

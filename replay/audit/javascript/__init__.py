"""Find typed doubles in JavaScript and TypeScript tests, without Node."""

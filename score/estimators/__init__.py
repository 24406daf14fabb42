"""The methods: each one's class and mathematics in one module or package."""

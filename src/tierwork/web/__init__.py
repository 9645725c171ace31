"""The pages in the browser. A server here checks a request, calls the API layer and sends its answer."""

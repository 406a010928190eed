"""What puts fatwood in the place of other builders."""

"""What surrounds every screen: signing in, the menu, the session and the address."""

"""What SAC and TD3 share: an actor, two critics, and an encoder for images."""

"""The recurrent and encoder models, for aspects and for stars."""

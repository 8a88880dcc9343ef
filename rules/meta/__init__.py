"""HL0: findings about the check itself. The engine reports them; these classes describe them."""

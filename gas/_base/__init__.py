"""What everything rests on, and that knows nothing of games: errors, time, curves and the trace."""

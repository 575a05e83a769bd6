"""What only artifacts of format 1 need, to answer as they always have. Nothing trains these.

Their model of items weighs whole shapes of reading against each other, which the weights of a
mention model cannot express, so it is served as it was stored.
"""

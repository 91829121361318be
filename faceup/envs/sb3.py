"""Native batches for Stable-Baselines3. Importing this imports torch."""

from faceup.envs.adapters.sb3 import BatchVecEnv, make_vec_env

__all__ = ["BatchVecEnv", "make_vec_env"]

CONDA_PACKAGES += 'ollama=0.24.0=cpu*'

"""The daemon: source, pipeline, log, outputs and set-up page."""

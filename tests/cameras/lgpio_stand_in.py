"""The calls of lgpio 0.2 that gpiozero makes for an input, on a chip with one line that a test drives."""

import itertools
from types import SimpleNamespace


class Chip:
    SET_PULL_NONE, SET_PULL_UP, SET_PULL_DOWN = 128, 32, 64
    RISING_EDGE, FALLING_EDGE, BOTH_EDGES = 1, 2, 3

    class error(Exception):
        pass

    def __init__(self):
        self.busy = False
        self.level = self.flags = self.debounce_us = self.now_us = 0
        self.listeners = []

    def play(self, *stretches_us):
        """The line flips, and flips again after each stretch. A level shorter than the debounce is lost."""
        reported = self.level
        for stretch in itertools.chain(stretches_us, [1_000_000]):
            self.level ^= 1
            if stretch >= self.debounce_us and self.level != reported:
                reported = self.level
                for listener in self.listeners:
                    listener(0, 17, self.level, self.now_us * 1000)
            self.now_us += stretch

    def gpiochip_open(self, chip):
        return 0

    def gpiochip_close(self, handle):
        self.listeners.clear()

    def gpio_claim_input(self, handle, gpio, flags=0):
        if self.busy:
            raise self.error("GPIO busy")
        self.flags, self.level = flags, int(flags == self.SET_PULL_UP)

    def gpio_claim_output(self, handle, gpio):
        raise AssertionError("the trigger's pin must never drive the line")

    def gpio_claim_alert(self, handle, gpio, edges, flags):
        assert edges == self.BOTH_EDGES

    def gpio_free(self, handle, gpio):
        self.flags = 0

    def gpio_get_mode(self, handle, gpio):
        return self.flags

    def gpio_read(self, handle, gpio):
        return self.level

    def gpio_set_debounce_micros(self, handle, gpio, micros):
        self.debounce_us = micros

    def callback(self, handle, gpio, edges, listener):
        self.listeners.append(listener)
        return SimpleNamespace(cancel=lambda: self.listeners.remove(listener))

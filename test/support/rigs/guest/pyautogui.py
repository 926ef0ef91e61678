"""The few calls of pyautogui that the input code makes, on XTEST, with its X11 habits. Debian has no package of it."""
import time

from Xlib import XK, X, display
from Xlib.ext.xtest import fake_input

FAILSAFE, PAUSE = True, 0.1
server = display.Display()
BUTTONS = {"left": 1, "middle": 2, "right": 3}
NAMES = {"ctrl": "Control_L", "shift": "Shift_L", "alt": "Alt_L", "win": "Super_L", "enter": "Return", "\n": "Return"}
NAMES.update({"\t": "Tab", "backspace": "BackSpace", "space": "space", "pageup": "Prior", "pagedown": "Next"})


def send(kind, detail=0, **where):
    fake_input(server, kind, detail, **where)
    server.sync()
    time.sleep(PAUSE)


def code_of(key):
    named = key in NAMES or len(key) > 1
    return server.keysym_to_keycode(XK.string_to_keysym(NAMES.get(key, key.capitalize())) if named else ord(key))


def keyDown(key):
    if not code_of(key):
        return
    shifted = key.isupper() or key in set('~!@#$%^&*()_+{}|:"<>?')
    if shifted:
        send(X.KeyPress, code_of("shift"))
    send(X.KeyPress, code_of(key))
    if shifted:
        send(X.KeyRelease, code_of("shift"))


def keyUp(key):
    if code_of(key):
        send(X.KeyRelease, code_of(key))


def position():
    pointer = server.screen().root.query_pointer()
    return pointer.root_x, pointer.root_y


def moveTo(x, y):
    send(X.MotionNotify, x=x, y=y)


def mouseDown(button):
    send(X.ButtonPress, BUTTONS[button])


def mouseUp(button):
    send(X.ButtonRelease, BUTTONS[button])


def tap(number, times):
    for _ in range(abs(times)):
        send(X.ButtonPress, number)
        send(X.ButtonRelease, number)


def click(button, clicks):
    tap(BUTTONS[button], clicks)


def scroll(clicks):
    tap(4 if clicks > 0 else 5, clicks)


def hscroll(clicks):
    tap(7 if clicks > 0 else 6, clicks)

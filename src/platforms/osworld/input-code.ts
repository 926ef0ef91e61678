// The only Python that is ever sent to a guest. What it is to do comes as data, in its one argument.

/** Plays a list of inputs, given as base64 JSON or as "@" and a file to read and delete. */
export const INPUT_CODE = `
import base64, json, os, sys, time

def load(argument):
    if not argument.startswith("@"):
        return json.loads(base64.b64decode(argument))
    path = os.path.expanduser(argument[1:])
    with open(path, "rb") as file:
        data = file.read()
    os.remove(path)
    return json.loads(data)

def toggle(key, down):
    # On X11 pyautogui shifts the key that has "<" unshifted, and so types ">".
    keys = ["shift", ","] if key == "<" and sys.platform == "linux" else [key]
    for one in keys if down else reversed(keys):
        (gui.keyDown if down else gui.keyUp)(one)

def tap(key):
    toggle(key, True)
    toggle(key, False)

def write_x11(text):
    # What the keyboard lacks is put on unused keys, which must keep their meaning until the application has read them.
    from Xlib import X, display
    from Xlib.ext import xtest
    server = display.Display()
    first = server.display.info.min_keycode + 1
    rows = server.get_keyboard_mapping(first, server.display.info.max_keycode - first + 1)
    ours = lambda row: row[0] == row[1] and (0xA0 <= row[0] < 0x100 or row[0] >> 24 == 1)
    unused = [first + index for index, row in enumerate(rows) if not any(row) or ours(row)]
    if not unused:
        raise RuntimeError("the keyboard has no unused key for characters beyond ASCII")
    while text:
        codes, count = {}, 0
        for character in text:
            if ord(character) > 127 and character not in codes:
                if len(codes) == len(unused):
                    break
                codes[character] = unused[len(codes)]
            count += 1
        for character, code in codes.items():
            symbol = ord(character) + (0x1000000 if ord(character) > 0xFF else 0)
            server.change_keyboard_mapping(code, [(symbol, symbol)])
        catch_up(server)
        for character in text[:count]:
            if character in codes:
                xtest.fake_input(server, X.KeyPress, codes[character])
                xtest.fake_input(server, X.KeyRelease, codes[character])
                server.sync()
            else:
                tap(character)
        catch_up(server)
        text = text[count:]

def catch_up(server):
    # An application answers a ping after the events before it. One that takes no pings is given the time instead.
    from Xlib import X, error
    from Xlib.protocol import event
    root, atom = server.screen().root, server.get_atom
    root.change_attributes(event_mask=X.SubstructureNotifyMask)
    ping, limit = atom("_NET_WM_PING"), 0.3
    try:
        active = root.get_full_property(atom("_NET_ACTIVE_WINDOW"), X.AnyPropertyType)
        window = server.create_resource_object("window", active.value[0]) if active and active.value[0] else None
        if window and ping in window.get_wm_protocols():
            data = (32, [ping, 1, window.id, 0, 0])
            window.send_event(event.ClientMessage(window=window, client_type=atom("WM_PROTOCOLS"), data=data))
            limit = 5
    except error.XError:
        pass
    server.sync()
    deadline = time.time() + limit
    while time.time() < deadline:
        while server.pending_events():
            answer = server.next_event()
            if answer.type == X.ClientMessage and answer.data[1][0] == ping:
                return
        time.sleep(0.005)

def catch_up_with_click():
    if sys.platform != "linux":
        return time.sleep(0.1)
    # The server shows the button as down for as long as the window manager holds the click back.
    from Xlib import X, display
    server, deadline = display.Display(), time.time() + 5
    while server.screen().root.query_pointer().mask & X.Button1Mask and time.time() < deadline:
        time.sleep(0.002)
    catch_up(server)

def write_windows(text):
    import ctypes, struct
    wide = ctypes.sizeof(ctypes.c_void_p) == 8
    for character in text:
        if character in "\\n\\t":
            tap(character)
            continue
        for (unit,) in struct.iter_unpack("<H", character.encode("utf-16-le")):
            for flags in (4, 6):  # KEYEVENTF_UNICODE, then with KEYEVENTF_KEYUP
                record = struct.pack("<I4xHHI24x" if wide else "<IHHI16x", 1, 0, unit, flags)
                if ctypes.windll.user32.SendInput(1, record, len(record)) != 1:
                    raise ctypes.WinError()

def write(text):
    if sys.platform == "win32":
        write_windows(text)
    elif text.isascii():
        for character in text:
            tap(character)
    elif sys.platform == "linux":
        write_x11(text)
    else:
        raise RuntimeError("only ASCII can be typed on this system")

def play(step):
    kind = step["do"]
    if kind == "move":
        gui.moveTo(step["x"], step["y"])
    elif kind == "click":
        gui.click(button=step["button"], clicks=step["count"])
    elif kind == "button":
        (gui.mouseDown if step["down"] else gui.mouseUp)(button=step["button"])
    elif kind == "wheel":
        notch = 120 if sys.platform == "win32" else 1
        if step["dy"]:
            gui.scroll(-step["dy"] * notch)
        if step["dx"] and sys.platform == "win32":
            import ctypes
            ctypes.windll.user32.mouse_event(0x1000, 0, 0, step["dx"] * notch, 0)  # MOUSEEVENTF_HWHEEL
        elif step["dx"]:
            gui.hscroll(step["dx"])
    elif kind == "key":
        toggle(step["key"], step["down"])
    elif kind == "text":
        write(step["text"])
    elif kind == "catchUp":
        catch_up_with_click()
    elif kind == "pause":
        time.sleep(step["ms"] / 1000)

try:
    steps = load(sys.argv[1])
    import pyautogui as gui
except BaseException:
    print("unsent")
    raise
gui.FAILSAFE, gui.PAUSE = False, 0
held = []
try:
    for step in steps:
        play(step)
        if step.get("down"):
            held.append(dict(step, down=False))
except Exception:
    for step in reversed(held):
        play(step)
    raise
`;

export const POINTER_CODE = 'import pyautogui; print("at", *pyautogui.position())';
export const OPEN_URL_CODE = `
import os, subprocess, sys
if sys.platform == "win32":
    os.startfile(sys.argv[1])
else:
    viewer = "open" if sys.platform == "darwin" else "xdg-open"
    subprocess.Popen([viewer, sys.argv[1]], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
`;

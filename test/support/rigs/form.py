"""The rigs' form, in GTK. Usage: form.py TALLY_URL"""
import json
import sys
import urllib.request

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk

direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
name, pin = Gtk.Entry(), Gtk.Entry(visibility=False)
add, added = Gtk.Button(label="Add"), Gtk.Label(label="Added: 0")
count = 0


def press(_):
    global count
    direct.open(sys.argv[1] + "/press", json.dumps({"name": name.get_text(), "pin": pin.get_text()}).encode())
    count += 1
    added.set_text(f"Added: {count}")


add.connect("clicked", press)
name.connect("activate", press)
grid = Gtk.Grid(row_spacing=12, column_spacing=12, margin=24)
for row, cells in enumerate([(Gtk.Label(label="Name"), name), (Gtk.Label(label="PIN"), pin), (added, add)]):
    for column, cell in enumerate(cells):
        grid.attach(cell, column, row, 1, 1)
window = Gtk.Window(title="Form")
window.add(grid)
window.connect("map-event", lambda *_: print("shown", flush=True))
window.show_all()
Gtk.main()

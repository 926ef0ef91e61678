"""The display's AT-SPI tree in the guest's XML."""
import xml.etree.ElementTree as xml

import pyatspi

NS = "{https://accessibility.ubuntu.example.org/ns/%s}%s"


def describe(node):
    element = xml.Element(node.getRoleName().replace(" ", "-") or "unknown", name=node.name or "")
    states = [pyatspi.stateToString(state).replace(" ", "_") for state in node.getState().getStates()]
    for state in states:
        element.set(NS % ("state", state), "true")
    interfaces = node.get_interfaces()
    if "visible" in states and "showing" in states and "Component" in interfaces:
        x, y, width, height = node.queryComponent().getExtents(pyatspi.XY_SCREEN)
        element.set(NS % ("component", "screencoord"), str((x, y)))
        element.set(NS % ("component", "size"), str((width, height)))
    if "Text" in interfaces:
        element.text = node.queryText().getText(0, -1)
    element.extend(describe(child) for child in node if child)
    return element


def tree():
    return xml.tostring(describe(pyatspi.Registry.getDesktop(0)), encoding="unicode")

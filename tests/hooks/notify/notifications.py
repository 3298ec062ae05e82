"""A notification service that prints the title and body of each call, as a line of JSON."""

import json

from gi.repository import Gio, GLib

NAME = "org.freedesktop.Notifications"


def arguments(direction, types):
    return "".join(f'<arg direction="{direction}" type="{it}"/>' for it in types.split())


INTERFACE = f"""<node><interface name="{NAME}">
<method name="Notify">{arguments("in", "s u s s s as a{sv} i")}{arguments("out", "u")}</method>
<method name="GetServerInformation">{arguments("out", "s s s s")}</method>
</interface></node>"""


def answer(_bus, _sender, _path, _interface, method, given, call):
    if method == "Notify":
        print(json.dumps([given[3], given[4]]), flush=True)
        call.return_value(GLib.Variant("(u)", (1,)))
    else:
        call.return_value(GLib.Variant("(ssss)", ("test", "test", "1", "1.2")))


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
interface = Gio.DBusNodeInfo.new_for_xml(INTERFACE).interfaces[0]
bus.register_object("/org/freedesktop/Notifications", interface, answer)
Gio.bus_own_name_on_connection(bus, NAME, 0, lambda *_: print("ready", flush=True), None)
GLib.MainLoop().run()

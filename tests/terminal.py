"""The far end of a serial line."""

import os
import select
import tty


class Terminal:
    def __enter__(self):
        self.far_end, self._near_end = os.openpty()
        tty.setraw(self._near_end)
        self.path = os.ttyname(self._near_end)
        return self

    def __exit__(self, *_):
        os.close(self.far_end)
        os.close(self._near_end)

    def read(self, timeout_s=0.1):
        return os.read(self.far_end, 65_536) if select.select([self.far_end], [], [], timeout_s)[0] else b""

    def chunks_until_exit(self, process):
        while (data := self.read()) or process.poll() is None:
            yield data
        yield self.read()

    def write(self, data):
        os.write(self.far_end, data)

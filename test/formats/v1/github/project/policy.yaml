sandbox: off

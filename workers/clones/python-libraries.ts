const STANDARD = `
  abc argparse array ast asyncio base64 bdb binascii bisect bz2 cprofile calendar cgi cmath cmd code codecs codeop
  collections colorsys compileall concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes
  curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings enum fcntl filecmp fileinput
  fnmatch fractions ftplib functools genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac
  html http imaplib imp importlib inspect io ipaddress json keyword linecache locale logging lzma mailbox math
  mimetypes mmap modulefinder multiprocessing netrc ntpath numbers opcode operator optparse os pathlib pdb pickle
  pickletools pipes pkgutil platform plistlib poplib posixpath pprint profile pstats pty py_compile pyclbr pydoc
  pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve
  shlex shutil signal site smtplib socket socketserver sqlite3 ssl stat statistics string stringprep struct
  subprocess symtable sysconfig syslog tarfile tempfile termios textwrap threading timeit tkinter token tokenize
  tomllib trace traceback tracemalloc tty types typing unicodedata unittest urllib uuid venv warnings wave weakref
  webbrowser wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`;

/** Common where no manifest declares them, or declared under another name than they are imported by. */
const COMMON = `
  bs4 catboost cv2 datasets dateutil dotenv jax keras lightgbm matplotlib numpy pandas pil polars pyarrow pytest
  requests scipy skimage sklearn tensorflow torch torchvision tqdm transformers xgboost yaml`;

/** Modules that Python finds outside a repository, in lower case. */
export const PYTHON_LIBRARIES = `${STANDARD} ${COMMON}`.trim().split(/\s+/);

//! Lines to and from an outside engine, wherever it runs.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::termios::{self, BaudRate, ControlFlags, FlushArg, SetArg};

use super::read_line;

const BAUD_RATES: [(&str, BaudRate); 8] = [
    ("9600", BaudRate::B9600),
    ("19200", BaudRate::B19200),
    ("38400", BaudRate::B38400),
    ("57600", BaudRate::B57600),
    ("115200", BaudRate::B115200),
    ("230400", BaudRate::B230400),
    ("460800", BaudRate::B460800),
    ("921600", BaudRate::B921600),
];

/// Where an engine is.
#[derive(Clone, Debug)]
pub(crate) enum Address {
    /// Split into words as a shell would, but run by none.
    Command(Vec<String>),
    Tcp(String),
    Serial(PathBuf, BaudRate),
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Address, String> {
        if let Some(address) = text.strip_prefix("tcp:") {
            let address = address.trim_start_matches("//");
            let has_port =
                address.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
            has_port
                .then(|| Address::Tcp(address.into()))
                .ok_or("an address is written as tcp:HOST:PORT".into())
        } else if let Some(device) = text.strip_prefix("serial:") {
            let (path, baud) = device.rsplit_once('@').unwrap_or((device, "115200"));
            let rate = BAUD_RATES
                .iter()
                .find(|rate| rate.0 == baud)
                .map(|&(_, rate)| Address::Serial(path.into(), rate));
            rate.ok_or_else(|| {
                format!("the baud rates are {}", BAUD_RATES.map(|rate| rate.0).join(", "))
            })
        } else {
            let words = shlex::split(text).filter(|words| !words.is_empty());
            words
                .map(Address::Command)
                .ok_or("the engine's command is empty, or has an open quote".into())
        }
    }
}

/// Threads do the reading and the writing, so that an engine that hangs cannot hang its caller.
pub(super) struct Link {
    outgoing: Sender<String>,
    incoming: Receiver<io::Result<String>>,
    child: Option<Child>,
}

impl Link {
    pub(super) fn open(address: &Address, patience: Duration) -> io::Result<Link> {
        match address {
            Address::Command(words) => {
                let mut child = Command::new(&words[0])
                    .args(&words[1..])
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .spawn()?;
                let (output, input) =
                    child.stdout.take().zip(child.stdin.take()).expect("both are piped");
                Ok(Link::new(output, input, Some(child)))
            }
            Address::Tcp(address) => {
                let mut stream = Err(io::ErrorKind::AddrNotAvailable.into());
                for address in address.to_socket_addrs()? {
                    stream = stream.or_else(|_| TcpStream::connect_timeout(&address, patience));
                }
                let stream = stream?;
                stream.set_nodelay(true)?;
                Ok(Link::new(stream.try_clone()?, stream, None))
            }
            Address::Serial(path, rate) => {
                let open = |flags| {
                    File::options()
                        .read(true)
                        .write(true)
                        .custom_flags(nix::libc::O_NOCTTY | flags)
                        .open(path)
                };
                // Until it is told to ignore the modem's lines, a device may wait for a carrier.
                let device = open(nix::libc::O_NONBLOCK)?;
                let mut settings = termios::tcgetattr(&device)
                    .map_err(|_| io::Error::other("it is no serial device"))?;
                termios::cfmakeraw(&mut settings);
                termios::cfsetspeed(&mut settings, *rate)?;
                settings.control_flags |= ControlFlags::CLOCAL | ControlFlags::CREAD;
                termios::tcsetattr(&device, SetArg::TCSANOW, &settings)?;
                termios::tcflush(&device, FlushArg::TCIFLUSH)?;
                Ok(Link::new(open(0)?, open(0)?, None))
            }
        }
    }

    fn new(
        reader: impl Read + Send + 'static,
        mut writer: impl Write + Send + 'static,
        child: Option<Child>,
    ) -> Link {
        let ((outgoing, to_write), (has_read, incoming)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(64));
        thread::spawn(move || {
            to_write.iter().try_for_each(|text| writer.write_all(text.as_bytes()))
        });
        thread::spawn(move || {
            let mut reader = BufReader::new(reader);
            while read_line(&mut reader).transpose().is_some_and(|line| has_read.send(line).is_ok())
            {
            }
        });
        Link { outgoing, incoming, child }
    }

    /// An engine that has gone is noticed when its answer is due.
    pub(super) fn send(&self, lines: &str) {
        let _ = self.outgoing.send(format!("{lines}\n"));
    }

    /// The next line, or none if there is none for so long.
    pub(super) fn receive(&mut self, patience: Duration) -> Result<Option<String>, String> {
        match self.incoming.recv_timeout(patience) {
            Ok(line) => line.map(Some).map_err(|error| format!("reading from it failed: {error}")),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(self.await_exit().map_or("it has closed the connection".into(), |status| {
                    format!("it has ended, with {status}")
                }))
            }
        }
    }

    fn await_exit(&mut self) -> Option<std::process::ExitStatus> {
        let (child, began) = (self.child.as_mut()?, Instant::now());
        loop {
            match child.try_wait() {
                Ok(None) if began.elapsed() < Duration::from_millis(500) => {
                    thread::sleep(Duration::from_millis(5))
                }
                status => return status.ok().flatten(),
            }
        }
    }
}

/// An engine on other hardware is left running, for the next game.
impl Drop for Link {
    fn drop(&mut self) {
        self.send(if self.child.is_some() { "quit" } else { "stop" });
        if self.await_exit().is_none() {
            // The writer may be stuck, so it is given a moment and not joined.
            thread::sleep(Duration::from_millis(20));
        }
        if let Some(child) = &mut self.child {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

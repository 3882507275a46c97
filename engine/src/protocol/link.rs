//! Lines to and from an outside engine, wherever it runs.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::str::FromStr;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::termios::{self, BaudRate, ControlFlags, FlushArg, SetArg};

use super::message::read_line;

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
    /// A program and its arguments. They are split as a shell would, but no shell is run.
    Command(Vec<String>),
    /// `HOST:PORT`.
    Tcp(String),
    /// A device and its speed.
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

/// A connection to an engine. Threads do its reading and its writing, so that an engine that
/// hangs cannot hang the caller.
pub(super) struct Link {
    outgoing: Sender<String>,
    incoming: Receiver<io::Result<String>>,
    child: Option<Child>,
}

impl Link {
    pub(super) fn open(address: &Address, timeout: Duration) -> io::Result<Link> {
        match address {
            Address::Command(words) => Link::to_process(words),
            Address::Tcp(address) => Link::over_tcp(address, timeout),
            Address::Serial(device, rate) => Link::over_serial(device, *rate),
        }
    }

    fn to_process(words: &[String]) -> io::Result<Link> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let output = child.stdout.take().expect("it is piped");
        let input = child.stdin.take().expect("it is piped");
        Ok(Link::new(Box::new(output), Box::new(input), Some(child)))
    }

    fn over_tcp(address: &str, timeout: Duration) -> io::Result<Link> {
        let mut stream = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in address.to_socket_addrs()? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, timeout));
        }
        let stream = stream?;
        stream.set_nodelay(true)?;
        Ok(Link::new(Box::new(stream.try_clone()?), Box::new(stream), None))
    }

    fn over_serial(path: &Path, rate: BaudRate) -> io::Result<Link> {
        let open = |flags| {
            let flags = nix::libc::O_NOCTTY | flags;
            File::options().read(true).write(true).custom_flags(flags).open(path)
        };
        // A blocking open may wait for a carrier, until the device is told to ignore the modem.
        let device = open(nix::libc::O_NONBLOCK)?;
        let mut settings =
            termios::tcgetattr(&device).map_err(|_| io::Error::other("it is no serial device"))?;
        termios::cfmakeraw(&mut settings);
        termios::cfsetspeed(&mut settings, rate)?;
        settings.control_flags |= ControlFlags::CLOCAL | ControlFlags::CREAD;
        termios::tcsetattr(&device, SetArg::TCSANOW, &settings)?;
        termios::tcflush(&device, FlushArg::TCIFLUSH)?;
        Ok(Link::new(Box::new(open(0)?), Box::new(open(0)?), None))
    }

    fn new(
        reader: Box<dyn Read + Send>,
        mut writer: Box<dyn Write + Send>,
        child: Option<Child>,
    ) -> Link {
        let (outgoing, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|text| writer.write_all(text.as_bytes()))
        });
        let (received, incoming) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let mut reader = BufReader::new(reader);
            while let Some(line) = read_line(&mut reader).transpose() {
                if received.send(line).is_err() {
                    break;
                }
            }
        });
        Link { outgoing, incoming, child }
    }

    /// Queues lines for the engine. If it has gone, [`Link::receive`] will say so.
    pub(super) fn send(&self, lines: &str) {
        let _ = self.outgoing.send(format!("{lines}\n"));
    }

    /// The next line, or none if `timeout` passes first.
    pub(super) fn receive(&mut self, timeout: Duration) -> Result<Option<String>, String> {
        match self.incoming.recv_timeout(timeout) {
            Ok(line) => line.map(Some).map_err(|error| format!("reading from it failed: {error}")),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(self.await_exit().map_or("it has closed the connection".into(), |status| {
                    format!("it has ended, with {status}")
                }))
            }
        }
    }

    /// Gives the engine's process half a second to end, and returns its status if it has.
    fn await_exit(&mut self) -> Option<ExitStatus> {
        let child = self.child.as_mut()?;
        let began = Instant::now();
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

/// Ends an engine that the link started. Any other is left running, for the next game.
impl Drop for Link {
    fn drop(&mut self) {
        self.send(if self.child.is_some() { "quit" } else { "stop" });
        if self.await_exit().is_none() {
            // The writing thread may be stuck, so it gets a moment to send that and is not joined.
            thread::sleep(Duration::from_millis(20));
        }
        if let Some(child) = &mut self.child {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

//! Standard input and output, polled directly where the system allows it.
//!
//! Tokio's own handles pass every read and write to another thread, which takes longer than analysing a snippet.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub fn input() -> io::Result<Input> {
    #[cfg(unix)]
    match unix::classify(io::stdin())? {
        unix::Stream::Pipe(pipe) => return Ok(Box::new(tokio::net::unix::pipe::Receiver::from_file(pipe)?)),
        unix::Stream::Socket(socket) => return Ok(Box::new(socket)),
        unix::Stream::Other => {}
    }
    Ok(Box::new(tokio::io::stdin()))
}

pub fn output() -> io::Result<Output> {
    #[cfg(unix)]
    match unix::classify(io::stdout())? {
        unix::Stream::Pipe(pipe) => return Ok(Box::new(tokio::net::unix::pipe::Sender::from_file(pipe)?)),
        unix::Stream::Socket(socket) => return Ok(Box::new(socket)),
        unix::Stream::Other => {}
    }
    Ok(Box::new(tokio::io::stdout()))
}

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::FileTypeExt;
    use std::os::unix::net::UnixStream;

    pub enum Stream {
        Pipe(File),
        /// What Node and Neovim give a child process.
        Socket(tokio::net::UnixStream),
        Other,
    }

    pub fn classify(stream: impl AsFd) -> io::Result<Stream> {
        let file = File::from(stream.as_fd().try_clone_to_owned()?);
        let file_type = file.metadata()?.file_type();
        if file_type.is_socket() {
            let socket = UnixStream::from(OwnedFd::from(file));
            socket.set_nonblocking(true)?;
            return tokio::net::UnixStream::from_std(socket).map(Stream::Socket);
        }
        Ok(if file_type.is_fifo() { Stream::Pipe(file) } else { Stream::Other })
    }
}

//! A stand-in for the public site that has the weather files.

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::thread::JoinHandle;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::Site;
use crate::fixtures::chicago;

const DDY: &str = "SizingPeriod:DesignDay, Cold, 1, 21, WinterDesignDay, -22, 0, , , Wetbulb, N/A;";

pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn chicago_archive() -> Vec<u8> {
    archive(&[("../../a.epw", &chicago()), ("a.DDY", DDY.as_bytes()), ("a.rain", b"")])
}

/// A site whose downloads get these answers in turn, after which the server is gone. The thread
/// gives the paths that were asked for.
pub fn downloading(site: Site, answers: Vec<(u16, Vec<u8>)>) -> (Site, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let answer = move |(status, body): (u16, Vec<u8>)| {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        // The client hangs up on what is too large.
        _ = stream.write_all(&body);
        request[0].split(' ').nth(1).unwrap().to_owned()
    };
    let server = std::thread::spawn(|| answers.into_iter().map(answer).collect());
    (site.with("OSMCP_WEATHER_URL", url).with("NO_PROXY", "127.0.0.1"), server)
}

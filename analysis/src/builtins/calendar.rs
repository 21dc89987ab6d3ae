//! Time values as UTC dates, over the whole range that JavaScript allows.

const DAY: f64 = 86_400_000.0;
/// From 1 March of year 0 to 1970.
const EPOCH_DAYS: i64 = 719_468;
const DAYS_IN_400_YEARS: i64 = 146_097;

/// Year, month from 0, day of the month, hours, minutes, seconds and milliseconds.
pub type Fields = [f64; 7];

/// TimeClip.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= 8.64e15 { time.trunc() + 0.0 } else { f64::NAN }
}

/// Any field may overflow into the one before it.
pub fn time_of(fields: Fields) -> f64 {
    let [year, month, day, hours, minutes, seconds, milliseconds] = fields.map(f64::trunc);
    // Years start in March, so that the leap day comes last.
    let months = year * 12.0 + month - 2.0;
    if months.is_nan() || months.abs() > 1e8 {
        return f64::NAN;
    }
    let (year, month) = ((months as i64).div_euclid(12), (months as i64).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let days = (year * 365 + leap_days + (153 * month + 2) / 5 - EPOCH_DAYS) as f64 + day - 1.0;
    clip(days * DAY + (hours * 3_600_000.0 + minutes * 60_000.0 + seconds * 1000.0 + milliseconds))
}

pub fn fields_of(time: f64) -> Fields {
    if time.is_nan() {
        return [f64::NAN; 7];
    }
    let (days, rest) = ((time as i64).div_euclid(DAY as i64) + EPOCH_DAYS, (time as i64).rem_euclid(DAY as i64));
    let (era, day) = (days.div_euclid(DAYS_IN_400_YEARS), days.rem_euclid(DAYS_IN_400_YEARS));
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (year * 365 + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let date = [era * 400 + year + (month + 2) / 12, (month + 2) % 12, day - (153 * month + 2) / 5 + 1];
    [date[0], date[1], date[2], rest / 3_600_000, rest / 60_000 % 60, rest / 1000 % 60, rest % 1000]
        .map(|field| field as f64)
}

/// Sunday is 0.
pub fn weekday(time: f64) -> f64 {
    (time.div_euclid(DAY) + 4.0).rem_euclid(7.0) + 0.0
}

pub fn iso_text(time: f64) -> String {
    let [year, month, day, hours, minutes, seconds, milliseconds] = fields_of(time).map(|field| field as i64);
    let year = if (0..=9999).contains(&year) { format!("{year:04}") } else { format!("{year:+07}") };
    format!("{year}-{:02}-{day:02}T{hours:02}:{minutes:02}:{seconds:02}.{milliseconds:03}Z", month + 1)
}

pub fn utc_text(time: f64) -> String {
    let [year, month, day, hours, minutes, seconds, _] = fields_of(time).map(|field| field as i64);
    let weekday = &"SunMonTueWedThuFriSat"[weekday(time) as usize * 3..][..3];
    let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[month as usize * 3..][..3];
    let year = if year < 0 { format!("-{:04}", -year) } else { format!("{year:04}") };
    format!("{weekday}, {day:02} {month} {year} {hours:02}:{minutes:02}:{seconds:02} GMT")
}

/// The time of a text that means the same in every zone: an ISO date, or a date and time with an offset.
pub fn parse(text: &str) -> Option<f64> {
    if !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return Some(f64::NAN);
    }
    let (date, time) = text.split_once('T').unwrap_or((text, "00:00Z"));
    let (time, zone) = time.split_at(time.find(['Z', '+', '-'])?);
    let (time, fraction) = time.split_once('.').filter(|parts| parts.0.len() == 8).unwrap_or((time, "000"));
    let [year, month, day] = numbers(date, '-', [(4, 0, 9999), (2, 1, 12), (2, 1, 31)], 1)?;
    let clock = |text| numbers(text, ':', [(2, 0, 23), (2, 0, 59), (2, 0, 59)], 2);
    let [hours, minutes, seconds] = clock(time)?;
    let [milliseconds] = numbers(fraction, '.', [(3, 0, 999)], 1)?;
    let offset = match zone.split_at(1) {
        ("Z", "") => 0.0,
        (sign @ ("+" | "-"), offset) if offset.len() == 5 => {
            clock(offset).map(|[hours, minutes, _]| (hours * 60.0 + minutes) * if sign == "-" { -1.0 } else { 1.0 })?
        }
        _ => return None,
    };
    Some(time_of([year, month - 1.0, day, hours, minutes - offset, seconds, milliseconds]))
}

/// Separated numbers, each with its width, least and greatest value. Those left out take the least.
fn numbers<const N: usize>(
    text: &str,
    separator: char,
    forms: [(usize, u32, u32); N],
    required: usize,
) -> Option<[f64; N]> {
    let parts: Vec<&str> = text.split(separator).collect();
    let mut values = forms.map(|form| f64::from(form.1));
    for ((part, value), (width, least, greatest)) in parts.iter().zip(&mut values).zip(forms) {
        let is_valid =
            |number: &u32| part.len() == width && !part.starts_with('+') && (least..=greatest).contains(number);
        *value = part.parse().ok().filter(is_valid)?.into();
    }
    (required..=N).contains(&parts.len()).then_some(values)
}

"""What hosts do to a page on its way out, each of which leaves it the same to a reader."""

import re


def mask_addresses(page: bytes) -> bytes:
    """As Cloudflare's e-mail obfuscation does."""
    mask = b'<a href="/cdn-cgi/l/email-protection" class="__cf_email__">[email&#160;protected]</a>'
    masked = re.sub(rb"(?<=[\s>])[\w.]+@\w+\.\w+", mask, page)
    script = b'<script src="/cdn-cgi/scripts/5c5dd728/email-decode.min.js"></script>'
    return page if masked == page else masked.replace(b"</body>", script + b"</body>")


def minify(page: bytes) -> bytes:
    page = re.sub(rb"<!--.*?-->", b"", page, flags=re.DOTALL)
    page = re.sub(rb">\s+<", b"><", re.sub(rb"\s+", b" ", page))
    return re.sub(rb'="([\w.-]+)"', rb"='\1'", page)


def curl_quotes(page: bytes) -> bytes:
    return re.sub(rb"(?<=\w)'(?=\w)", b"&rsquo;", page)


def add_banners(page: bytes) -> bytes:
    page = re.sub(rb"<body[^>]*>", rb"\g<0><div>Hosted free of charge</div>", page)
    foot = b'<p>Report abuse</p><script src="https://stats.invalid/beacon.js"></script>'
    return page.replace(b"</body>", foot + b"</body>")


def all_of_them(page: bytes) -> bytes:
    return add_banners(mask_addresses(minify(curl_quotes(page))))


HABITS = [mask_addresses, minify, curl_quotes, add_banners, all_of_them]

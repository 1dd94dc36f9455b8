// Keeps a job's progress current, and shows its result once it is done.
async function check() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const job = page.getElementById("job");
  if (job) document.getElementById("job").replaceChildren(...job.childNodes);
  else location.assign(location.pathname);
}

setInterval(check, 3000);

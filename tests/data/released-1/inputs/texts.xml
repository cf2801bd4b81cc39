<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<smses count="3">
<sms address="+12025550143" date="1704400000000" type="2" body="Home by six" contact_name="Ruben Achter" />
<sms address="+12025550143" date="1704400600000" type="1" body="Bring bread" contact_name="Ruben Achter" />
<sms address="+12025550143" type="1" body="No date" contact_name="Ruben Achter" />
</smses>

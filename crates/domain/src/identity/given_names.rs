//! Common given names. That a word is one of them is evidence, but that it is not says nothing.

use super::word_list::WordList;
use crate::record::Policy;

/// Whom a name or a title such as "Mum" is usually given to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sex {
    Female,
    Male,
}

static FEMALE: WordList = WordList::new(
    "abigail agnes agnieszka aisha alexandra alice alicia amanda amelia amy ana angela anita anja \
    ann anna anne annette annie astrid ayşe barbara beatriz betty birgit brenda brigitte carla \
    carmen carol caroline catherine charlotte chiara chloe christina christine claire clara \
    claudia cristina daniela deborah diana diane donna dora doris dorothy eleanor elena elisa \
    elisabeth elizabeth ella ellen emily emma erika esther eva fatima fiona francesca françoise \
    gabriela giulia grace greta hanna hannah heather helen helena helga ida ines ingrid irene \
    irina isabel isabelle jane janet jennifer jessica joanna johanna josephine judith julia julie \
    karen karin katarzyna katherine kathleen katrin kirsten laura lea leila lena linda lisa louise \
    lucia lucy margaret maria marie marta martha mary maya melissa michelle mia miriam monica \
    monika nadia nancy naomi natalia nathalie nicole nina nora olga olivia pamela patricia paula \
    petra priya rachel rebecca renate rita rosa rose ruth sabine samantha sandra sara sarah \
    sharon silvia sofia sophie stefanie stephanie susan susanne svetlana sylvie tanja tatiana \
    teresa ursula valerie vera victoria wendy zoe",
);

static MALE: WordList = WordList::new(
    "adam ahmed alan albert alberto alexander anders andreas andrew andrzej anthony anton antonio \
    arthur ben benjamin bernard bernd bill bob brian bruno carl carlos charles christian \
    christopher colin daniel dave david dennis derek diego dieter dmitry donald douglas edward \
    emil eric erik felix fernando francesco francisco françois frank fred frederick gary geoffrey \
    george giovanni giuseppe graham gregory hans harold harry hassan henrik henry hugo ian ivan \
    ivo jack jacob jacques jakob james jason javier jeffrey jens jim joão joe johan johannes john \
    jonas jonathan jorge josé josef joseph joshua juan jürgen karl keith kenneth kevin klaus lars \
    lawrence leo louis lucas luis lukas manuel marc marco marek mark markus martin matthew \
    matthias mehmet michael miguel mike mikhail mohammed muhammad nicholas nicolas niels nils \
    oliver omar oscar otto pablo paolo patrick paul pavel pedro per peter philip philippe pierre \
    piet piotr rahul raj ralph raymond richard robert roger ronald ryan samuel scott sebastian \
    sergei simon stefan stephen steve steven sven theodore thomas tim timothy tobias tom tomas \
    uwe victor vladimir walter werner william wolfgang",
);

/// Returns whom a folded given name is usually given to, if that is known.
pub fn usual_sex(word: &str) -> Option<Sex> {
    let lists = [(&FEMALE, Sex::Female), (&MALE, Sex::Male)];
    lists.into_iter().find(|(names, _)| names.has(word)).map(|(_, sex)| sex)
}

/// Whether a folded word is known as a given name, here or among the policy's nicknames.
pub fn is_given_name(word: &str, policy: &Policy) -> bool {
    usual_sex(word).is_some()
        || policy.nicknames.iter().any(|(name, short)| name == word || short.contains(word))
}
